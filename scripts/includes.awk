# Checks that each folder of src/ includes only from itself and the folders that it may use.

BEGIN {
	may_use["graph"] = "support"
	may_use["object"] = "support"
	may_use["dedup"] = "support graph"
	may_use["dwarf"] = "support graph object"
	may_use["symbols"] = "support graph object"
	may_use["ctf"] = "support graph object"
	may_use["btf"] = "support graph object"
	may_use["converter"] = "support graph object dedup dwarf symbols ctf btf"
	may_use["inspect"] = may_use["converter"] " converter"
	may_use["abi"] = may_use["converter"] " converter"
	may_use["cli"] = may_use["converter"] " converter inspect abi"
}

/^#include "/ {
	split(FILENAME, path, "/")
	split($2, included, /["\/]/)
	if (!index(" " path[2] " " may_use[path[2]] " ", " " included[2] " ")) {
		printf "%s:%d: %s/ may not include %s\n", FILENAME, FNR, path[2], $2
		failed = 1
	}
}

END {
	exit failed
}

# Checks that each source folder includes only from itself and the folders that it may use.
# Prints which folder includes which, subfolders apart, so that tsort can find a circle.

BEGIN {
	may_use["graph"] = "support"
	may_use["object"] = "support"
	may_use["dedup"] = "support graph"
	may_use["dwarf"] = "support graph object"
	may_use["symbols"] = "support graph object"
	may_use["format"] = "support graph object"
	may_use["ctf"] = may_use["format"] " format"
	may_use["btf"] = may_use["format"] " format"
	may_use["gnu_ctf"] = may_use["format"] " format"
	may_use["converter"] = "support graph object dedup dwarf symbols format ctf btf gnu_ctf"
	may_use["inspect"] = may_use["converter"] " converter"
	may_use["abi"] = may_use["converter"] " converter"
	may_use["cli"] = may_use["converter"] " converter inspect abi"
}

function folder(file) {
	sub("/[^/]*$", "", file)
	return file
}

/^#include "/ {
	split($2, quoted, "\"")
	split(FILENAME, path, "/")
	split(quoted[2], included, "/")
	if (!index(" " path[1] " " may_use[path[1]] " ", " " included[1] " ")) {
		printf "%s:%d: %s/ may not include %s\n", FILENAME, FNR, path[1], $2 >"/dev/stderr"
		failed = 1
	}
	print folder(FILENAME), folder(quoted[2])
}

END {
	exit failed
}

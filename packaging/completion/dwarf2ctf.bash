# shellcheck shell=bash
# Bash completion for dwarf2ctf and its front ends. It needs nothing from bash-completion.

# scripts/manual writes from here

_dwarf2ctf_commands() {
	echo 'convert merge dump show diff verify symmeta fdpic labels'
}

# Those of a command.
_dwarf2ctf_subcommands() {
	case $1 in
	symmeta) echo 'add remove repair dump check link' ;;
	fdpic) echo 'show check resolve' ;;
	labels) echo 'check read' ;;
	esac
}

# Those of a command or front end.
_dwarf2ctf_options() {
	case $1 in
	convert) echo '--ctf --btf --gnu-ctf --ctf-file --btf-file --gnu-ctf-file -o --output
		--parent --strip-signature --compact --keep --keep-file --keep-exported
		--label --ctf-version --dynsym --no-compress --gnu-ctf-arrays --replace-btf
		--distill-base --flatten-arrays --no-flatten-arrays --btf-layout
		--btf-without --vars --symbol-rules --kfunc-attributes --inline-sites --from
		--debug-file --debug-dir --root --lang --lang-exclude --pointer-tags
		--reader -j --jobs -q --quiet -v --verbose --json -h --help -V --version' ;;
	merge) echo '--ctf-file --btf-file --gnu-ctf-file --gnu-ctf-archive --shared --keep
		--keep-file --keep-exported --label --ctf-version --no-compress
		--gnu-ctf-arrays --flatten-arrays --no-flatten-arrays --btf-layout
		--btf-without --vars --symbol-rules --kfunc-attributes --from --parent
		--debug-dir --root --lang --lang-exclude --pointer-tags --reader -j --jobs
		-q --quiet -v --verbose --json -h --help' ;;
	dump) echo '-f --format -p --pretty --dwarf --ctf --btf --gnu-ctf --parent
		--gnu-ctf-arrays -h --help --debug-file --debug-dir --root --lang
		--lang-exclude --pointer-tags --reader' ;;
	show) echo '-E --expand -s --sizes --svg --users --reorder --source --inlined --json
		--cache-line --hex --color --dwarf --ctf --btf --gnu-ctf --parent
		--gnu-ctf-arrays -h --help --debug-file --debug-dir --root --lang
		--lang-exclude --pointer-tags --reader' ;;
	diff) echo '--abi --names -a --all --json -q --quiet --color --dwarf --ctf --btf
		--gnu-ctf --parent --gnu-ctf-arrays -h --help --debug-file --debug-dir
		--root --lang --lang-exclude --pointer-tags --reader' ;;
	verify) echo '-q --quiet --dwarf --subset --ctf --btf --gnu-ctf --parent --gnu-ctf-arrays
		-h --help --debug-file --debug-dir --root --lang --lang-exclude
		--pointer-tags --reader' ;;
	symmeta) echo '-o --output --table-version --all --printf --find-printf --copy-table
		--linker --drop-pie -v --verbose --json -h --help' ;;
	fdpic) echo '--library --sysroot --json -h --help --core --memory --segments --load-map
		--load-map-file --interpreter-load-map --r9 --r-debug -f --function' ;;
	labels) echo '--json -h --help' ;;
	pahole) echo '-J --btf_encode --btf_encode_detached --btf_base --btf_features
		--btf_features_strict --supported_btf_features --lang --lang_exclude -j
		--jobs -V --verbose --version --devel_version --numeric_version --help
		--btf_gen_floats --btf_gen_all --btf_attributes --skip_encoding_btf_vars
		--skip_encoding_btf_enum64 --skip_encoding_btf_decl_tag
		--skip_encoding_btf_type_tag --btf_gen_optimized --btf_encode_force
		--skip_encoding_btf_inconsistent_proto --reproducible_build' ;;
	ctfconvert) echo '-o -i -f -m -M -s -X -j -k -b -l -L -g -v --help --version' ;;
	ctfmerge) echo '-o -d -m -t -s -j -f -S -l -L -g -v --help --version' ;;
	ctfdump) echo '-h -l -d -f -t -s -S -c -p -u --help --version' ;;
	ctfdiff) echo '-t -f -o -l -a -T -F -O -p -P -I -q --help --version' ;;
	esac
}

# Those of a command's option; none where it takes a file or any text.
_dwarf2ctf_values() {
	case "$1 $2" in
	'convert --ctf-version' | 'merge --ctf-version') echo 'auto 2 3' ;;
	'convert --gnu-ctf-arrays' | 'merge --gnu-ctf-arrays' | 'dump --gnu-ctf-arrays' | \
		'show --gnu-ctf-arrays' | 'diff --gnu-ctf-arrays' | 'verify --gnu-ctf-arrays') echo 'plain flagged reversed' ;;
	'convert --btf-without' | 'merge --btf-without') echo 'float enum64 type-tag decl-tag kfunc-tag' ;;
	'convert --vars' | 'merge --vars') echo 'all percpu none' ;;
	'convert --symbol-rules' | 'merge --symbol-rules') echo 'auto exact kernel' ;;
	'convert --from' | 'merge --from') echo 'dwarf btf ctf gnu-ctf' ;;
	'convert --lang' | 'convert --lang-exclude' | 'merge --lang' | \
		'merge --lang-exclude' | 'dump --lang' | 'dump --lang-exclude' | \
		'show --lang' | 'show --lang-exclude' | 'diff --lang' | \
		'diff --lang-exclude' | 'verify --lang' | 'verify --lang-exclude' | \
		'pahole --lang' | 'pahole --lang_exclude') echo 'asm c c++ go rust' ;;
	'convert --pointer-tags' | 'merge --pointer-tags' | 'dump --pointer-tags' | \
		'show --pointer-tags' | 'diff --pointer-tags' | 'verify --pointer-tags') echo 'pointee self' ;;
	'convert --reader' | 'merge --reader' | 'dump --reader' | \
		'show --reader' | 'diff --reader' | 'verify --reader') echo 'native libdwarf' ;;
	'dump -f' | 'dump --format') echo 'raw json c' ;;
	'show --sizes=') echo 'size waste saving' ;;
	'show --color' | 'diff --color') echo 'never always auto' ;;
	'symmeta --table-version') echo '1 2' ;;
	'ctfconvert -L' | 'ctfmerge -L') compgen -e ;;
	esac
}

# to here.

# With nothing in COMPREPLY, bash completes file names.
_dwarf2ctf() {
	local program=${COMP_WORDS[0]##*/} command=convert
	local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
	local joined='' listed='' choices commands

	commands=$(_dwarf2ctf_commands)
	if [[ $program == dwarf2ctf-* ]]; then
		command=${program#dwarf2ctf-}
	elif ((COMP_CWORD > 1)) && [[ " $commands " == *" ${COMP_WORDS[1]} "* ]]; then
		command=${COMP_WORDS[1]}
	fi

	# Bash makes three words of --option=value.
	if [[ $word == = ]]; then
		word='' joined='='
	elif [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]} joined='='
	fi
	choices=$(_dwarf2ctf_values "$command" "$option")
	[[ $choices ]] || choices=$(_dwarf2ctf_values "$command" "$option$joined")

	if [[ $choices ]]; then
		[[ $word != *,* ]] || listed=${word%,*},
	elif [[ $word == -* ]]; then
		choices=$(_dwarf2ctf_options "$command")
	elif [[ $program != dwarf2ctf-* ]] && ((COMP_CWORD == 1)); then
		mapfile -t COMPREPLY < <(
			compgen -W "$commands" -- "$word"
			compgen -f -- "$word"
		)
		return
	elif ((COMP_CWORD == 2)); then
		choices=$(_dwarf2ctf_subcommands "$command")
	fi
	mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word#"$listed"}")
}

complete -o default -o filenames -F _dwarf2ctf \
	dwarf2ctf dwarf2ctf-{pahole,ctfconvert,ctfmerge,ctfdump,ctfdiff}

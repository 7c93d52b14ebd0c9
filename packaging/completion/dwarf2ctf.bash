# shellcheck shell=bash
# Bash completion for dwarf2ctf and its front ends. It needs nothing from bash-completion.

# Prints the options of a command or front end.
_dwarf2ctf_options() {
	local dwarf='--debug-file --debug-dir --root --reader --pointer-tags --lang --lang-exclude'
	local source="--dwarf --ctf --btf --parent $dwarf -h --help"

	case $1 in
	convert)
		echo "--ctf --btf -o --output --ctf-file --btf-file --parent --strip-signature
			--label --ctf-version --no-compress --dynsym --replace-btf --distill-base
			--vars --flatten-arrays --no-flatten-arrays --symbol-rules --kfunc-attributes
			--btf-without $dwarf -j --jobs -q --quiet -v --verbose --json
			-h --help -V --version"
		;;
	dump) echo "-f --format -p --pretty $source" ;;
	show) echo "-E --expand -s --sizes --svg --cache-line --hex --color $source" ;;
	diff) echo "-a --all --json -q --quiet --color $source" ;;
	verify) echo "-q --quiet $source" ;;
	symmeta)
		echo '-o --output --table-version --all --printf --linker --drop-pie -v --verbose
			--json -h --help'
		;;
	fdpic)
		echo '--json --library --sysroot --core --memory --segments --load-map
			--load-map-file --r9 --r-debug -f --function -h --help'
		;;
	labels) echo '--json -h --help' ;;
	pahole)
		echo '-J --btf_encode --btf_encode_detached --btf_base --btf_features
			--btf_features_strict --supported_btf_features --lang --lang_exclude
			-j --jobs -V --verbose --version --numeric_version --help
			--btf_gen_floats --btf_gen_all --btf_gen_optimized --btf_attributes
			--btf_encode_force --reproducible_build' \
			--skip_encoding_btf_{vars,decl_tag,type_tag,enum64,inconsistent_proto}
		;;
	ctfconvert) echo '-l -L -o -i -f -m -M -s -g -X -j -v -k -b --help' ;;
	ctfmerge) echo '-o -l -L -d -m -t -g -s -v -f -j --help' ;;
	ctfdump) echo '-h -l -d -f -t -s -S -c -p -u --help' ;;
	esac
}

# Prints the values that an option of a command takes; nothing where that is a file or any text.
_dwarf2ctf_values() {
	case "$1 $2" in
	*' --btf-without') echo 'float enum64 type-tag decl-tag kfunc-tag' ;;
	*' --color') echo 'auto always never' ;;
	*' --ctf-version') echo 'auto 2 3' ;;
	*' --lang' | *' --lang'[-_]exclude) echo 'asm c c++ go rust' ;;
	*' --pointer-tags') echo 'pointee self' ;;
	*' --reader') echo 'native libdwarf' ;;
	*' --symbol-rules') echo 'auto exact kernel' ;;
	*' --table-version') echo '1 2' ;;
	*' --vars') echo 'all percpu none' ;;
	'ctfconvert -L' | 'ctfmerge -L') compgen -e ;;
	'dump -f' | 'dump --format') echo 'raw json c' ;;
	'show --sizes=') echo 'size waste' ;;
	esac
}

_dwarf2ctf_subcommands() {
	case $1 in
	symmeta) echo 'add remove dump check link' ;;
	fdpic) echo 'show check resolve' ;;
	labels) echo 'check read' ;;
	esac
}

# With nothing in COMPREPLY, bash completes file names.
_dwarf2ctf() {
	local commands='convert dump show diff verify symmeta fdpic labels'
	local program=${COMP_WORDS[0]##*/} command=convert
	local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
	local joined='' listed='' choices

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
	dwarf2ctf dwarf2ctf-{pahole,ctfconvert,ctfmerge,ctfdump}

# shellcheck shell=bash
#
# Completion of hsalite, hsalite-sim and hsalite-cc, for the bash-completion package to load.
#
# The build appends `_hsalite_describe COMMAND`, which fails for an unknown command, or else sets:
#
#   options     the names of the options
#   values      for each option that takes the next word, the choices for that word
#   operands    the choices for each operand
#   repeats     true if there may be more of the last operand
#   wraps       true if a command line follows `--`
#
# Choices are words, among which <file>, <folder> and <program> stand for any such thing, and
# in:<file> for a file's name after "in:".

# _hsalite_add_paths PREFIX [-d]: files, or only folders, for what follows the prefix in $cur.
_hsalite_add_paths() {
	local cur=${cur#"$1"} found=("${COMPREPLY[@]}")
	COMPREPLY=()
	_filedir "${@:2}"
	COMPREPLY=("${found[@]}" "${COMPREPLY[@]/#/"$1"}")
}

# _hsalite_offer CHOICES [PREFIX]: completes $cur, in which the choice comes after the prefix.
_hsalite_offer() {
	local choices choice prefix=${2-} breaks=${COMP_WORDBREAKS//[^=:]/}
	IFS=' ' read -ra choices <<<"$1"
	for choice in "${choices[@]}"; do
		case $choice in
		'<folder>') _hsalite_add_paths "$prefix" -d ;;
		'<program>')
			compopt -o filenames
			mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(
				compgen -d -c -P "$prefix" -- "${cur#"$prefix"}")
			;;
		*'<file>')
			choice=$prefix${choice%'<file>'}
			if [[ $cur == "$choice"* ]]; then
				_hsalite_add_paths "$choice"
			elif [[ $choice == "$cur"* ]]; then
				COMPREPLY+=("$choice")
			fi
			;;
		*) [[ $prefix$choice != "$cur"* ]] || COMPREPLY+=("$prefix$choice") ;;
		esac
	done

	# The rest of the word is still to be typed after u32:, -Wl, and -D.
	if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == @(*[:=,]|-D) ]]; then
		compopt -o nospace
	fi
	# Readline replaces only what follows the word's last = or :.
	if [[ $breaks && $cur =~ ^.*[^\\][$breaks] ]]; then
		COMPREPLY=("${COMPREPLY[@]#"${BASH_REMATCH[0]}"}")
	fi
}

# _hsalite_hand_over INDEX: completes the command line that begins at that one of $words.
# _command_offset counts in COMP_WORDS, where --gpu=gfx906 is three words.
_hsalite_hand_over() {
	local word joined offset=0
	for word in "${words[@]:0:$1}"; do
		joined=
		while [[ $joined != *"$word" ]] && ((offset < COMP_CWORD)); do
			joined+=${COMP_WORDS[offset++]}
		done
	done
	_command_offset "$offset"
}

# _hsalite_complete COMMAND: goes through the words before the cursor as the command would.
_hsalite_complete() {
	# shellcheck disable=SC2034 # _init_completion sets prev
	local cur prev words cword command=$1 at word position=0 options_have_ended=false
	local options operands repeats wraps
	local -A values
	_init_completion -n =: || return
	_hsalite_describe "$command"

	for ((at = 1; at < cword; at++)); do
		word=${words[at]}
		if $options_have_ended || [[ $word != -* ]]; then
			if [[ ${operands[position]-} == '<program>' ]]; then
				_hsalite_hand_over "$at"
				return
			elif ((position == 0)) && _hsalite_describe "$command $word"; then
				command+=" $word"
			elif ! $repeats || ((position + 1 < ${#operands[@]})); then
				position=$((position + 1))
			fi
		elif [[ $word == -- ]]; then
			if $wraps && ((position == 0)); then
				_hsalite_hand_over $((at + 1))
				return
			fi
			options_have_ended=true
		elif [[ ${values[$word]+set} ]] && ((++at == cword)); then
			_hsalite_offer "${values[$word]}"
			return
		fi
	done

	if $options_have_ended || [[ $cur != -* ]]; then
		_hsalite_offer "${operands[position]-}"
		# A command that takes no more operands has only its options left to offer.
		[[ $cur ]] || $options_have_ended || ((position < ${#operands[@]})) ||
			_hsalite_offer "$options"
	elif [[ $cur == --*=* && ${values[${cur%%=*}]+set} ]]; then
		_hsalite_offer "${values[${cur%%=*}]}" "${cur%%=*}="
	else
		_hsalite_offer "$options"
	fi
}

# A function for each, since the first word may be a path or an alias.
_hsalite() { _hsalite_complete hsalite; }
_hsalite_sim() { _hsalite_complete hsalite-sim; }
_hsalite_cc() { _hsalite_complete hsalite-cc; }
complete -F _hsalite hsalite
complete -F _hsalite_sim hsalite-sim
complete -F _hsalite_cc hsalite-cc

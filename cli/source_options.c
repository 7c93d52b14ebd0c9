#include "cli/source_options.h"

#include "cli/convert_arguments.h"
#include "support/texts.h"

#define SYSFS_BTF "/sys/kernel/btf/"

int d2c_print_source_help(const char *help)
{
	fputs(help, stdout);
	fputs("      --parent FILE     the parent of a child container, in an object or bare\n"
	      "  -h, --help            print this help\n"
	      "\n"
	      "These are as for 'convert', and matter where DWARF is read:\n"
	      "  --debug-file FILE, --debug-dir DIR, --root DIR, --reader native|libdwarf,\n"
	      "  --pointer-tags pointee|self, --lang LIST, --lang-exclude LIST\n",
	      stdout);
	return D2C_EXIT_DONE;
}

bool d2c_set_source_option(const char *command, int option, const char *value,
			   struct d2c_load_options *load)
{
	enum d2c_source source = D2C_SOURCE_DWARF + option - D2C_OPTION_DWARF;

	switch (option) {
	case D2C_OPTION_DWARF:
	case D2C_OPTION_CTF:
	case D2C_OPTION_BTF:
		if (load->source && load->source != source) {
			d2c_usage_error(command, "choose one of --dwarf, --ctf and --btf");
			return false;
		}
		load->source = source;
		return true;
	case D2C_OPTION_PARENT:
		load->parent = value;
		return true;
	case D2C_OPTION_DEBUG_FILE:
		load->debug_file = value;
		return true;
	case D2C_OPTION_DEBUG_DIR:
		load->scan.debug_dir = value;
		return true;
	case D2C_OPTION_ROOT:
		load->scan.root = value;
		return true;
	case D2C_OPTION_READER:
		return d2c_parse_scan_option(command, "reader", value, &load->scan);
	case D2C_OPTION_POINTER_TAGS:
		return d2c_parse_scan_option(command, "pointer-tags", value, &load->scan);
	case D2C_OPTION_LANG:
		return d2c_parse_scan_option(command, "lang", value, &load->scan);
	case D2C_OPTION_LANG_EXCLUDE:
		return d2c_parse_scan_option(command, "lang-exclude", value, &load->scan);
	default:
		return false;
	}
}

bool d2c_parse_colour(const char *command, const char *value, bool *colour)
{
	enum {
		NEVER,
		ALWAYS,
		AUTO
	};
	unsigned choice;

	if (!d2c_parse_choice(command, "--color", value, "never|always|auto", &choice))
		return false;
	*colour = choice == AUTO ? d2c_wants_colour(stdout) : choice == ALWAYS;
	return true;
}

struct d2c_load_options d2c_options_for(const char *path, const struct d2c_load_options *load)
{
	struct d2c_load_options options = *load;

	if (!options.parent && d2c_after_prefix(path, SYSFS_BTF))
		options.parent = SYSFS_BTF "vmlinux";
	return options;
}

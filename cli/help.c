#include "cli/help.h"

#include <stdio.h>
#include <string.h>

enum {
	TEXT_COLUMN = 26,
	WIDTH = 80,
};

/* As "  -o, --output OUT". Gives its width. */
static int print_spelling(const struct d2c_option *row)
{
	int width = row->letter ? printf("  -%c%s", row->letter, row->name ? ", " : "")
				: printf("      ");

	if (row->name)
		width += printf("--%s", row->name);
	if (row->is_optional)
		width += printf("[=%s]", row->takes);
	else if (row->takes)
		width += printf(" %s%s", row->takes, row->is_list ? ",..." : "");
	return width;
}

/* Fills the second column of a line that has `column` characters, and of the lines below. */
static void print_text(int column, const char *text)
{
	for (int length; *(text += strspn(text, " ")); text += length) {
		length = (int)strcspn(text, " ");
		if (column + 1 + length > WIDTH) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%.*s", column < TEXT_COLUMN ? TEXT_COLUMN - column : 1, "",
				 length, text);
	}
}

void d2c_print_help(const char *usage, const struct d2c_option_group *groups, const char *notes)
{
	struct d2c_option_list list;

	fputs(usage, stdout);
	d2c_list_options(groups, &list);
	for (const struct d2c_listed_option *option = list.at; option < list.at + list.count;
	     option++) {
		if (option->title)
			printf("\n%s:\n", option->title);
		if (option->row->is_hidden)
			continue;

		int column = print_spelling(option->row);

		/* A long spelling has its line to itself. */
		if (option->help)
			print_text(column + 2 > TEXT_COLUMN ? WIDTH : column, option->help);
		putchar('\n');
	}
	if (notes)
		printf("\n%s", notes);
}

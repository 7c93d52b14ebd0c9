/* The commands of dwarf2ctf. Each gets its own name as argv[0], and gives the exit status. */
#pragma once

int d2c_command_convert(int argc, char **argv);
int d2c_command_dump(int argc, char **argv);
int d2c_command_show(int argc, char **argv);
int d2c_command_diff(int argc, char **argv);
int d2c_command_verify(int argc, char **argv);
int d2c_command_symmeta(int argc, char **argv);
int d2c_command_fdpic(int argc, char **argv);
int d2c_command_labels(int argc, char **argv);

/* One line for each command, for --help. */
void d2c_print_commands(void);
/* The command that the word is, or is one slip of the finger away from; or NULL. */
const char *d2c_command_like(const char *word);

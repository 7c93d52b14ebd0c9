/*
 * What the fuzz targets share. A target works on files in a directory of its own, through the
 * same code as the commands, so an input that fails is a file that dwarf2ctf can be run on.
 */
#pragma once

#include "cli/commands/commands.h"
#include "support/bytes.h"

/* libFuzzer's names. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Each target lists the starts of the names of the sections that it most wants changed. */
extern const char *const favourite_sections[];

/* Writes the bytes to the file "input", or to "parent". The path is valid until the exit. */
const char *store_input(struct d2c_bytes bytes);
const char *store_parent(struct d2c_bytes bytes);

/* Runs a command on arguments that end with NULL. Gives its status. */
int run_command(const struct d2c_command *command, ...);

/* For a container, or a parent, "==child==" and a child. `format` is an option, as "--ctf". */
void examine_container(struct d2c_bytes bytes, const char *format);

/* Linux as a boot loader takes it: x86's bzImage, EFI zboot, arm64's and RISC-V's Image. */
#pragma once

#include "object/contents.h"

d2c_head_test d2c_is_boot_image;
/* Replaces a boot image with the kernel in it: an ELF file, or the bytes that are loaded. */
bool d2c_unpack_boot_image(struct d2c_contents *contents, struct d2c_error *err);

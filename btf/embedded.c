#include "btf/embedded.h"

#include "btf/wire.h"
#include "support/array.h"

#include <string.h>

/* After its length, a header gives each part's offset and size: types, strings, and any others. */
enum {
	LENGTH_AT = 4,
	TYPES_AT = 8,
	STRINGS_AT = 16,
	PART_SIZE = 8,
	MAX_HEADER_SIZE = 64,
	SIGNATURE_SIZE = 4,
};

/* The size of the BTF that starts the bytes, or 0: the magic number alone is also found in code. */
static size_t measure(struct d2c_bytes bytes, bool big_endian)
{
	uint64_t header, size = 0, strings, strings_size;

	if (bytes.size < D2C_BTF_HEADER_SIZE)
		return 0;
	header = d2c_load32(bytes.data + LENGTH_AT, big_endian);
	if (header < D2C_BTF_HEADER_SIZE || header > MAX_HEADER_SIZE || header > bytes.size)
		return 0;
	for (size_t at = TYPES_AT; at + PART_SIZE <= header; at += PART_SIZE)
		size = D2C_MAX(size,
			       header + d2c_load32(bytes.data + at, big_endian) +
				       d2c_load32(bytes.data + at + sizeof(uint32_t), big_endian));
	strings = header + d2c_load32(bytes.data + STRINGS_AT, big_endian);
	strings_size = d2c_load32(bytes.data + STRINGS_AT + sizeof(uint32_t), big_endian);
	if (size > bytes.size || !strings_size || bytes.data[strings] ||
	    bytes.data[strings + strings_size - 1])
		return 0;
	return (size_t)size;
}

struct d2c_bytes d2c_btf_find_embedded(struct d2c_bytes memory)
{
	struct d2c_bytes largest = { 0 };

	for (int big_endian = 0; big_endian < 2; big_endian++) {
		uint8_t signature[SIGNATURE_SIZE] = { [2] = D2C_BTF_VERSION };
		const uint8_t *at;

		d2c_store(signature, 2, D2C_BTF_MAGIC, big_endian);
		for (size_t from = 0;
		     from < memory.size && (at = memmem(memory.data + from, memory.size - from,
							signature, sizeof(signature)));) {
			size_t size;

			from = (size_t)(at - memory.data);
			size = measure((struct d2c_bytes){ at, memory.size - from }, big_endian);
			if (size > largest.size)
				largest = (struct d2c_bytes){ at, size };
			from += sizeof(signature);
		}
	}
	return largest;
}

#include "object/data_model.h"

enum {
	/* Behind the version, a length, "mspabi", the scope's tag and another length. */
	MSP430_FIRST_ATTRIBUTE = 17,
	MSP430_TAG_DATA_MODEL = 8,
	MSP430_SMALL_MODEL = 1,
};

static bool has_20_bit_pointers(const struct d2c_object *object)
{
	const struct d2c_section *section = d2c_object_section(object, ".MSP430.attributes");
	struct d2c_bytes attributes =
		section ? d2c_section_stored_bytes(object, section) : (struct d2c_bytes){ 0 };

	for (size_t at = MSP430_FIRST_ATTRIBUTE; at + 1 < attributes.size; at += 2)
		if (attributes.data[at] == MSP430_TAG_DATA_MODEL)
			return attributes.data[at + 1] > MSP430_SMALL_MODEL;
	return false;
}

unsigned d2c_object_pointer_size(const struct d2c_object *object)
{
	switch (object->machine) {
	case EM_MSP430:
		return has_20_bit_pointers(object) ? 4 : 2;
	case EM_68HC11:
	case EM_68HC12:
	case EM_AVR:
	case EM_RL78:
	case EM_STM8:
		return 2;
	default:
		return d2c_object_word_size(object);
	}
}

#include "inspect/header/identifiers.h"

#include <ctype.h>
#include <string.h>

/* With the types that one compiler has built in and the other's headers define. */
static const char keywords[] =
	"asm auto break case char const continue default do double else enum extern float for "
	"goto if inline int long register restrict return short signed sizeof static struct "
	"switch typedef typeof union unsigned void volatile while _Alignas _Alignof _Atomic "
	"_BitInt _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _Float16 _Float32 _Float32x "
	"_Float64 _Float64x _Float128 _Generic _Imaginary _Noreturn _Static_assert _Thread_local "
	"__bf16 __float80 __float128 __fp16 __ibm128 __int128 __int128_t __uint128_t "
	"__builtin_va_list __builtin_ms_va_list __builtin_sysv_va_list __NSConstantString ";

void d2c_identifiers_init(struct d2c_identifiers *identifiers)
{
	*identifiers = (struct d2c_identifiers){ 0 };
	d2c_names_init(&identifiers->names, NULL);
	for (const char *word = keywords; *word; word = strchr(word, ' ') + 1)
		d2c_names_add_bytes(&identifiers->names, word, strcspn(word, " "));
	identifiers->keywords_end = d2c_names_end(&identifiers->names);
}

bool d2c_identifiers_free(struct d2c_identifiers *identifiers)
{
	bool failed =
		identifiers->failed || identifiers->names.failed || identifiers->scratch.failed;

	d2c_names_free(&identifiers->names);
	d2c_map_free(&identifiers->uses);
	d2c_buffer_free(&identifiers->scratch);
	return !failed;
}

/* Counts a use of the name in the scratch buffer, and gives how many it now has. */
static uint32_t count_use(struct d2c_identifiers *identifiers, uint32_t scope, d2c_name *name)
{
	const struct d2c_buffer *text = &identifiers->scratch;
	uint32_t *uses;

	*name = text->failed ? 0
			     : d2c_names_add_bytes(&identifiers->names, (const char *)text->data,
						   text->size);
	uses = *name ? d2c_map_slot(&identifiers->uses, (uint64_t)scope << 32 | *name) : NULL;
	identifiers->failed |= !uses;
	return uses ? ++*uses + (*name < identifiers->keywords_end) : 1;
}

const char *d2c_claim_identifier(struct d2c_identifiers *identifiers, uint32_t scope,
				 const char *wanted)
{
	struct d2c_buffer *text = &identifiers->scratch;
	d2c_name name;
	uint32_t uses;

	text->size = 0;
	if (!*wanted || isdigit((unsigned char)*wanted))
		d2c_put_text(text, "_");
	for (; *wanted; wanted++)
		d2c_put_uint(text, 1,
			     isalnum((unsigned char)*wanted) || *wanted == '$' ? *wanted : '_');
	while ((uses = count_use(identifiers, scope, &name)) > 1)
		d2c_put_format(text, "___%u", uses);
	return d2c_names_text(&identifiers->names, name);
}

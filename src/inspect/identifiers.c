#include "inspect/identifiers.h"

#include "ctf/terms.h"

#include <ctype.h>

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

static const char *integer_spelling(const struct d2c_graph *graph, const struct d2c_type *type)
{
	static const char *const by_size[17][2] = {
		[1] = { "unsigned char", "signed char" },
		[2] = { "unsigned short", "short" },
		[4] = { "unsigned int", "int" },
		[8] = { "unsigned long long", "long long" },
		[16] = { "unsigned __int128", "__int128" },
	};
	const char *name = d2c_graph_text(graph, type->name);

	if (type->size && d2c_ctf_usual_integer_size(name, graph->pointer_size) == type->size)
		return name;
	if (type->size == 1 && (type->flags & D2C_BOOL))
		return "_Bool";
	if (type->size > 2 * (uint64_t)graph->pointer_size || type->size >= D2C_COUNT_OF(by_size))
		return NULL;
	return by_size[type->size][(type->flags & D2C_SIGNED) != 0];
}

static const char *float_spelling(const struct d2c_graph *graph, const struct d2c_type *type)
{
	const char *name = d2c_graph_text(graph, type->name);
	bool is_complex = type->detail == D2C_FLOAT_COMPLEX;
	uint64_t part = type->size / (is_complex ? 2 : 1);

	if (strstr(name, "Decimal") || (type->detail != D2C_FLOAT_REAL && !is_complex))
		return NULL;
	if (part == 4)
		return is_complex ? "_Complex float" : "float";
	if (part == 8)
		return is_complex ? "_Complex double" : "double";
	if (part > 8 && strstr(name, "long double"))
		return is_complex ? "_Complex long double" : "long double";
	return NULL;
}

const char *d2c_builtin_spelling(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);

	if (type->kind == D2C_FLOAT)
		return float_spelling(graph, type);
	return type->kind == D2C_INT || type->kind == D2C_ENUM ? integer_spelling(graph, type)
							       : NULL;
}

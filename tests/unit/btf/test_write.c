/* Every graph here is lowered, written in both byte orders, checked, and read back unchanged. */
#include "btf/distill.h"
#include "btf/encode.h"
#include "btf/identifiers.h"
#include "btf/lower.h"
#include "btf/rules.h"
#include "graph/record.h"
#include "raw.h"

#include <bpf/btf.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

struct fixture {
	struct d2c_names names;
	struct d2c_graph neutral, lowered;
	struct d2c_btf_options options;
	struct d2c_losses losses;
	d2c_id integer;
};

static d2c_id add(struct fixture *f, const char *name, struct d2c_type type,
		  const struct d2c_item *items)
{
	type.name = d2c_names_add(&f->names, name);
	return d2c_graph_add(&f->neutral, &type, items);
}

#define TYPE(...) ((struct d2c_type){ __VA_ARGS__ })
#define ITEM(text, type, value) { d2c_names_add(&f->names, text), type, value }
#define ITEMS(...) ((struct d2c_item[]){ __VA_ARGS__ })

static d2c_id refer(struct fixture *f, unsigned kind, const char *name, d2c_id ref)
{
	return add(f, name, TYPE(.kind = kind, .ref = ref), NULL);
}

static d2c_id add_array(struct fixture *f, uint64_t length, d2c_id element)
{
	return add(f, "", TYPE(.kind = D2C_ARRAY, .ref = element, .size = length), NULL);
}

static int set_up(void **state)
{
	struct fixture *f = *state = calloc(1, sizeof(*f));

	d2c_names_init(&f->names, NULL);
	d2c_graph_init(&f->neutral, &f->names, 8);
	d2c_graph_init(&f->lowered, &f->names, 8);
	f->integer = add(f, "int",
			 TYPE(.kind = D2C_INT, .flags = D2C_SIGNED, .detail = 32, .size = 4), NULL);
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	d2c_graph_free(&f->neutral);
	d2c_graph_free(&f->lowered);
	d2c_names_free(&f->names);
	d2c_losses_free(&f->losses);
	free(f);
	return 0;
}

static void refuse(void *context, enum d2c_btf_check check, const char *lifted, const char *text)
{
	(void)context, (void)check, (void)lifted;
	fail_msg("%s", text);
}

static void assert_same_records(const struct d2c_graph *a, const struct d2c_graph *b)
{
	assert_int_equal(d2c_graph_end(a), d2c_graph_end(b));
	for (d2c_id id = a->first; id < d2c_graph_end(a); id++)
		if (!d2c_records_equal(d2c_graph_type(a, id), d2c_graph_items(a, id),
				       d2c_graph_type(b, id), d2c_graph_items(b, id)))
			fail_msg("type %u has changed", id);
}

static void write_and_read(struct fixture *f, bool big_endian)
{
	struct d2c_buffer out = { .big_endian = big_endian };
	struct d2c_error err;
	struct d2c_names names;
	struct d2c_btf stored = { 0 };
	struct btf *loaded;

	d2c_names_init(&names, &f->names);
	assert_true(d2c_btf_encode(&f->lowered, NULL, &out, &err));
	assert_true(d2c_btf_view_open(&stored.view, d2c_buffer_bytes(&out), NULL, &err));
	assert_true(d2c_btf_read(&stored, NULL, &names, 8, &err));
	assert_same_records(&f->lowered, &stored.graph);
	assert_true(d2c_btf_check_rules(&stored.view, 8, refuse, NULL, &err));
	loaded = btf__new(out.data, (uint32_t)out.size);
	assert_non_null(loaded);
	assert_int_equal(btf__type_cnt(loaded), d2c_graph_end(&f->lowered));
	btf__free(loaded);
	d2c_btf_free(&stored);
	d2c_names_free(&names);
	d2c_buffer_free(&out);
}

/* `losses` has the first word of each reason, with a space after it. */
static void lower(struct fixture *f, const char *losses)
{
	struct d2c_buffer words = { 0 };
	struct d2c_error err;

	assert_true(d2c_btf_lower(&f->neutral, &f->options, NULL, &f->lowered, &f->losses, &err));
	write_and_read(f, false);
	write_and_read(f, true);
	for (size_t i = 0; i < f->losses.list.count; i++) {
		const char *reason = f->losses.list.at[i].reason;

		d2c_put_bytes(&words, reason, strcspn(reason, " ") + 1);
	}
	d2c_put_zeros(&words, 1);
	assert_string_equal((char *)words.data, losses);
	d2c_buffer_free(&words);
}

static const struct d2c_type *lowered(const struct fixture *f, d2c_id id)
{
	return d2c_graph_type(&f->lowered, id);
}

static const char *lowered_name(const struct fixture *f, d2c_id id)
{
	return d2c_names_text(&f->names, lowered(f, id)->name);
}

static void every_kind_survives(void **state)
{
	struct fixture *f = *state;
	d2c_id chain = refer(f, D2C_RESTRICT, "", refer(f, D2C_POINTER, "", 0));
	d2c_id record = add(f, "s", TYPE(.kind = D2C_STRUCT, .size = 16, .item_count = 2),
			    ITEMS(ITEM("p", chain, 0), ITEM("b", 1, d2c_member_value(67, 5))));
	d2c_id prototype = add(f, "", TYPE(.kind = D2C_PROTO, .ref = 1, .item_count = 2),
			       ITEMS(ITEM("x", record, 0), ITEM("", 0, 0)));
	d2c_id variable = add(f, "v", TYPE(.kind = D2C_VAR, .ref = 1, .detail = D2C_GLOBAL), NULL);

	refer(f, D2C_TYPEDEF, "t", refer(f, D2C_CONST, "", refer(f, D2C_VOLATILE, "", 1)));
	refer(f, D2C_POINTER, "", refer(f, D2C_TYPE_TAG, "user", add_array(f, 3, 1)));
	add(f, "u", TYPE(.kind = D2C_UNION, .size = 4, .item_count = 1), ITEMS(ITEM("i", 1, 0)));
	add(f, "_Bool", TYPE(.kind = D2C_INT, .flags = D2C_BOOL, .detail = 8, .size = 1), NULL);
	add(f, "long double", TYPE(.kind = D2C_FLOAT, .size = 12), NULL);
	for (uint64_t size = 1; size <= 8; size *= 2)
		add(f, "e",
		    TYPE(.kind = D2C_ENUM, .flags = D2C_SIGNED, .size = size, .item_count = 1),
		    ITEMS(ITEM("LOWEST", 0, UINT64_MAX << (8 * size - 1))));
	for (unsigned kind = D2C_STRUCT; kind <= D2C_ENUM; kind++)
		add(f, "later", TYPE(.kind = D2C_FORWARD, .detail = kind), NULL);
	add(f, "f", TYPE(.kind = D2C_FUNC, .ref = prototype, .detail = D2C_GLOBAL), NULL);
	add(f, ".data", TYPE(.kind = D2C_SECTION, .size = 12, .item_count = 1),
	    ITEMS(ITEM("", variable, d2c_entry_value(8, 4))));
	add(f, "tag", TYPE(.kind = D2C_DECL_TAG, .ref = record, .detail = 2), NULL);
	lower(f, "");
	assert_int_equal(f->lowered.types.count, f->neutral.types.count);
}

static void only_used_signatures_stay_and_get_names(void **state)
{
	struct fixture *f = *state;
	struct d2c_type signature = { .kind = D2C_PROTO, .flags = D2C_SIGNATURE, .item_count = 1 };

	add(f, "", signature, ITEMS(ITEM("unused", 1, 0)));
	refer(f, D2C_FUNC, "f", add(f, "", signature, ITEMS(ITEM("", 1, 0))));
	lower(f, "");
	assert_int_equal(f->lowered.types.count, 3);
	assert_string_equal(d2c_names_text(&f->names, d2c_graph_items(&f->lowered, 2)->name),
			    "__arg0");
}

static void long_chains_are_followed(void **state)
{
	struct fixture *f = *state;
	d2c_id array = add_array(f, 6, f->integer), alias = refer(f, D2C_TYPE_TAG, "a", f->integer);

	f->options.flattening = D2C_FLATTEN_ALWAYS;
	for (int i = 0; i < 20000; i++) {
		array = add_array(f, 1, array);
		alias = refer(f, D2C_TYPEDEF, "t", alias);
		refer(f, D2C_POINTER, "", array);
		refer(f, D2C_POINTER, "", alias);
	}
	assert_true(d2c_btf_lower(&f->neutral, &f->options, NULL, &f->lowered, NULL, NULL));
	assert_int_equal(lowered(f, 2)->size, 6);
	assert_int_equal(lowered(f, lowered(f, 80001)->ref)->kind, D2C_TYPE_TAG);
}

static void members_are_sorted_and_keep_their_tags(void **state)
{
	struct fixture *f = *state;
	d2c_id record = add(f, "s", TYPE(.kind = D2C_STRUCT, .size = 8, .item_count = 4),
			    ITEMS(ITEM("second", 1, 32), ITEM("nothing", 0, 0),
				  ITEM("outside", 1, 72), ITEM("first", 1, 0)));

	add(f, "kept", TYPE(.kind = D2C_DECL_TAG, .ref = record, .detail = 1), NULL);
	add(f, "lost", TYPE(.kind = D2C_DECL_TAG, .ref = record, .detail = 2), NULL);
	add(f, "misplaced", TYPE(.kind = D2C_DECL_TAG, .ref = f->integer), NULL);
	lower(f, "members members structs declaration declaration ");
	assert_int_equal(lowered(f, record)->item_count, 2);
	assert_string_equal(lowered_name(f, 3), "kept");
	assert_int_equal(lowered(f, 3)->detail, 2);
}

static void a_bit_field_is_no_wider_than_its_type(void **state)
{
	struct fixture *f = *state;
	d2c_id record = add(f, "s", TYPE(.kind = D2C_STRUCT, .size = 40, .item_count = 1),
			    ITEMS(ITEM("padded", f->integer, d2c_member_value(0, 300))));

	lower(f, "");
	assert_int_equal(d2c_member_width(d2c_graph_items(&f->lowered, record)), 32);
}

static void too_many_items_are_cut_but_sections_continue(void **state)
{
	struct fixture *f = *state;
	enum {
		COUNT = BTF_MAX_VLEN + 2
	};
	d2c_id variable = refer(f, D2C_VAR, "v", f->integer);
	struct d2c_item *items = calloc(COUNT, sizeof(*items));

	for (uint32_t i = 0; i < COUNT; i++)
		items[i] = (struct d2c_item)ITEM("m", f->integer, i * UINT64_C(32));
	add(f, "s", TYPE(.kind = D2C_STRUCT, .size = 4 * COUNT, .item_count = COUNT), items);
	for (uint32_t i = 0; i < COUNT; i++)
		items[i] = (struct d2c_item){ 0, variable, d2c_entry_value(4 * i, 4) };
	add(f, ".bss", TYPE(.kind = D2C_SECTION, .size = 4 * COUNT, .item_count = COUNT), items);
	free(items);
	lower(f, "types ");
	assert_int_equal(lowered(f, 3)->size, 4 * COUNT);
	assert_string_equal(lowered_name(f, 5), ".bss");
	assert_int_equal(lowered(f, 4)->item_count + lowered(f, 5)->item_count, COUNT);
}

static void stand_ins_keep_their_sizes(void **state)
{
	static const struct {
		const char *name, *becomes;
		struct d2c_type type;
	} rows[] = {
		{ "complex",
		  "__complex_double",
		  { .kind = D2C_FLOAT, .detail = D2C_FLOAT_COMPLEX, .size = 16 } },
		{ "_BitInt(200)",
		  "_BitInt_28200_29",
		  { .kind = D2C_INT, .detail = 200, .size = 32 } },
		{ "_BitInt(13)", "_BitInt(13)", { .kind = D2C_INT, .detail = 13, .size = 2 } },
		{ "()", "_28_29", { .kind = D2C_INT } },
		{ "real*10", "real_2A10", { .kind = D2C_FLOAT, .size = 10 } },
		{ "", "", { .kind = D2C_OPAQUE, .size = 16 } },
		{ "std::byte", "std__byte", { .kind = D2C_ENUM, .size = 1 } },
		{ "", "unsigned __int128", { .kind = D2C_ENUM, .size = 16 } },
	};
	struct fixture *f = *state;

	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++)
		add_array(f, 2, add(f, rows[i].name, rows[i].type, NULL));
	lower(f, "complex types integers types types types enums names enums ");
	for (d2c_id i = 0; i < D2C_COUNT_OF(rows); i++) {
		assert_string_equal(lowered_name(f, 2 + 2 * i), rows[i].becomes);
		assert_int_equal(d2c_graph_size_of(&f->lowered, 3 + 2 * i), 2 * rows[i].type.size);
	}
}

static void newer_kinds_can_be_left_out(void **state)
{
	struct fixture *f = *state;
	d2c_id real = add(f, "double", TYPE(.kind = D2C_FLOAT, .size = 8), NULL);
	d2c_id wide =
		add(f, "e", TYPE(.kind = D2C_ENUM, .flags = D2C_SIGNED, .size = 8, .item_count = 2),
		    ITEMS(ITEM("SMALL", 0, UINT64_MAX), ITEM("LARGE", 0, UINT64_C(1) << 40)));

	refer(f, D2C_DECL_TAG, "a", refer(f, D2C_TYPEDEF, "t", refer(f, D2C_TYPE_TAG, "b", real)));
	f->options = (struct d2c_btf_options){
		.no_floats = true, .no_enum64 = true, .no_type_tags = true, .no_decl_tags = true
	};
	lower(f, "enumerators ");
	assert_int_equal(f->lowered.types.count, 4);
	assert_int_equal(lowered(f, real)->kind, D2C_INT);
	assert_int_equal(lowered(f, wide)->flags, 0);
	assert_int_equal(d2c_graph_items(&f->lowered, wide)->value, UINT32_MAX);
	assert_int_equal(lowered(f, 4)->ref, real);
}

static void different_names_give_different_identifiers(void **state)
{
	struct fixture *f = *state;
	char name[700];

	for (int i = 0; i < 2; i++) {
		snprintf(name, sizeof(name), "%0600d", i);
		refer(f, D2C_TYPEDEF, name, f->integer);
		refer(f, D2C_TYPEDEF, i ? "Box<int *>" : "Box<int &>", f->integer);
	}
	lower(f, "names names names names ");
	assert_int_equal(strlen(lowered_name(f, 2)), D2C_BTF_MAX_NAME_LENGTH);
	assert_string_not_equal(lowered_name(f, 2), lowered_name(f, 4));
	assert_string_equal(lowered_name(f, 3), "Box_3Cint__26_3E");
	assert_string_equal(lowered_name(f, 5), "Box_3Cint__2A_3E");
}

static void every_byte_of_a_name_is_looked_at(void **state)
{
	char name[41];

	(void)state;
	for (size_t length = 2; length <= sizeof(name); length++) {
		for (size_t i = 256; i < length * 256; i++) {
			int byte = (int)(i % 256);

			memset(name, 'x', length);
			name[i / 256] = (char)byte;
			assert_int_equal(d2c_btf_is_identifier(name, length),
					 isalnum(byte) || byte == '_' || byte == '.');
		}
	}
}

/* The kernel has struct s; the module points to it or embeds it, and the kernel's then grows. */
static bool relocates_after_growth(struct fixture *f, d2c_id member_type, struct d2c_error *err)
{
	struct d2c_buffer base = { 0 }, split = { 0 };
	struct d2c_graph child, relocated;
	struct d2c_btf distilled = { 0 }, module = { 0 };
	bool ok;

	d2c_graph_init_child(&child, &f->names, &f->lowered);
	d2c_graph_add(&child, &TYPE(.kind = D2C_STRUCT, .size = 8, .item_count = 1),
		      ITEMS(ITEM("s", member_type, 0)));
	assert_true(d2c_btf_distill(&child, &base, &split, err));
	assert_true(d2c_btf_view_open(&distilled.view, d2c_buffer_bytes(&base), NULL, err));
	assert_true(
		d2c_btf_view_open(&module.view, d2c_buffer_bytes(&split), &distilled.view, err));
	assert_true(d2c_btf_read_distilled(&distilled, &f->names, 8, err));
	assert_true(d2c_btf_read(&module, &distilled, &f->names, 8, err));
	assert_int_equal(distilled.graph.types.count, 1);
	assert_int_equal(d2c_graph_size_of(&distilled.graph, 1), f->lowered.types.at[1].size);
	f->lowered.types.at[1].size += 4;
	ok = d2c_btf_relocate(&module.graph, &f->lowered, &relocated, err);
	if (ok)
		assert_int_equal(d2c_graph_type(&relocated, relocated.first + 1)->ref, 2);
	d2c_graph_free(&relocated);
	d2c_btf_free(&module);
	d2c_btf_free(&distilled);
	d2c_graph_free(&child);
	d2c_buffer_free(&base);
	d2c_buffer_free(&split);
	return ok;
}

static void only_an_embedded_struct_must_keep_its_size(void **state)
{
	struct fixture *f = *state;
	d2c_id record = add(f, "s", TYPE(.kind = D2C_STRUCT, .size = 4, .item_count = 1),
			    ITEMS(ITEM("i", f->integer, 0)));
	d2c_id pointer = refer(f, D2C_POINTER, "", record);
	d2c_id alias = refer(f, D2C_TYPEDEF, "t", refer(f, D2C_CONST, "", record));
	struct d2c_error err;

	lower(f, "");
	assert_true(relocates_after_growth(f, pointer, &err));
	assert_false(relocates_after_growth(f, alias, &err));
	assert_non_null(strstr(err.text, "struct 's' has no match"));
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_kind_survives),
		TEST(only_used_signatures_stay_and_get_names),
		TEST(long_chains_are_followed),
		TEST(members_are_sorted_and_keep_their_tags),
		TEST(a_bit_field_is_no_wider_than_its_type),
		TEST(too_many_items_are_cut_but_sections_continue),
		TEST(stand_ins_keep_their_sizes),
		TEST(newer_kinds_can_be_left_out),
		TEST(different_names_give_different_identifiers),
		cmocka_unit_test(every_byte_of_a_name_is_looked_at),
		TEST(only_an_embedded_struct_must_keep_its_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

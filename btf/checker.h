/* What the two halves of d2c_btf_check_rules() share. */
#pragma once

#include "btf/rules.h"

/* How far the kernel follows types that depend on one another. */
#define D2C_BTF_MAX_DEPTH 32U

struct d2c_btf_checker {
	const struct d2c_btf_view *view;
	unsigned pointer_size;
	d2c_btf_complaint *complain;
	void *context;
	uint32_t id; /* of the record under check; 0 for the container as a whole */
	struct d2c_btf_record record;
	bool broken; /* a check that is always made has failed */
};

static inline void d2c_btf_check_on(struct d2c_btf_checker *checker, uint32_t id)
{
	checker->id = id;
	checker->record = d2c_btf_record(checker->view, id);
}

static inline bool d2c_btf_is_modifier(unsigned kind)
{
	return kind == D2C_BTF_TYPEDEF || kind == D2C_BTF_VOLATILE || kind == D2C_BTF_CONST ||
	       kind == D2C_BTF_RESTRICT || kind == D2C_BTF_TYPE_TAG;
}

void d2c_btf_complain(struct d2c_btf_checker *checker, enum d2c_btf_check check, const char *format,
		      ...) D2C_PRINTF(3);
/* For a container that is not broken. False without memory. */
bool d2c_btf_check_strictly(struct d2c_btf_checker *checker);

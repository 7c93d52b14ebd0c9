/* Answers one question about each subject that was found. Write errors stay in the stream. */
#pragma once

#include "inspect/show/places.h"
#include "inspect/show/show.h"

enum d2c_question {
	D2C_ASK_LAYOUT, /* or the part that an operand names; no other question takes one */
	D2C_ASK_SIZES,
	D2C_ASK_PICTURE,
	D2C_ASK_USERS,
	D2C_ASK_ORDER,
	D2C_ASK_SOURCE,
};

/* The places' graphs may change. A picture is not to be had as JSON. */
bool d2c_answer(struct d2c_places *places, enum d2c_question question,
		const struct d2c_show_options *options, bool as_json, FILE *out,
		struct d2c_error *err);

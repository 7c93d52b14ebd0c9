/* Reading another process's labels takes Linux's ptrace and /proc. Other systems get this file. */
#include "abi/labels/locate.h"
#include "abi/labels/read.h"

static bool refuse(struct d2c_error *err)
{
	return d2c_fail(err, "labels can be read from a running process only on Linux");
}

bool d2c_labels_locate(pid_t process, struct d2c_labels_location *location, struct d2c_error *err)
{
	(void)process, (void)location;
	return refuse(err);
}

bool d2c_labels_read(pid_t thread, struct d2c_labels_slot slot, struct d2c_label_set *set,
		     struct d2c_error *err)
{
	(void)thread, (void)slot;
	*set = (struct d2c_label_set){ 0 };
	return refuse(err);
}

void d2c_label_set_free(struct d2c_label_set *set)
{
	(void)set;
}

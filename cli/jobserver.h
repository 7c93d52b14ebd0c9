/* Sharing CPUs with the make that started us, through its jobserver. */
#pragma once

/*
 * How many of `threads` threads may run (0 asks for one on each CPU): our own job's, and one for
 * each token that is free now. Without a jobserver, all. It never waits. Call it once.
 */
unsigned d2c_jobserver_take(unsigned threads);
/* Gives the tokens back, as a signal that ends the process also does. */
void d2c_jobserver_return(void);

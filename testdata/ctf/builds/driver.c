struct queue {
	short length;
	long total;
} spare;

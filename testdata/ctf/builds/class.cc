struct plain {
	int n;
} plain;

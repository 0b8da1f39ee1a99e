CC = mpicc
CFLAGS = -O2 -Wall

matmul: matmul.o matio.o
	$(CC) -o $@ $^

matmul.o matio.o: matio.h

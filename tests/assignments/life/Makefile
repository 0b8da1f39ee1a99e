CC = mpicc
CFLAGS = -O2 -Wall -Werror

life: $(patsubst %.c,%.o,$(wildcard *.c))
	$(CC) -s $^ -o $@

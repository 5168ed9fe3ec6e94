/* Stands in for libFuzzer's main, so that any compiler can run a target on given files. */
#include <stdio.h>

#include "tests/fuzz/support.h"

static void replay(const char *path)
{
    FILE *file = fopen(path, "rb");
    fuzz_require(file && fseek(file, 0, SEEK_END) == 0, path);
    size_t size = (size_t)ftell(file);
    rewind(file);

    /* No spare byte, so that the sanitizer sees any read past the end. */
    uint8_t *data = memory_new(size, 1);
    fuzz_require(fread(data, 1, size, file) == size, path);
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv)
{
    fuzz_require(argc > 1, "there are files to replay");
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    printf("ok 1 - %d files are replayed\n", argc - 1);
    return 0;
}

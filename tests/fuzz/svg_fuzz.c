#include "collapse/svg/parser.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_bytes(&svg_format, NULL, (struct str){(const char *)data, size});
    return 0;
}

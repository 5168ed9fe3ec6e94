#include "common/input/signature.h"

const struct signature perfdata_signature = {
    .verdict = "this is perf.data; use collapse-perfdata",
    .magics = (const char *const[]){"PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP", NULL},
};

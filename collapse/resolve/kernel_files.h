/* One kernel's vmlinux and modules, as a way from "func+0x1c" to source lines. */
#pragma once

#include "collapse/native/symbols/debug_info.h"

/* "vfat_create+0xac [vfat]" */
struct code_offset {
    struct str function;
    uint64_t offset;
    struct str module; /* if it is empty, the function may be in any file */
};

enum address_kind {
    RETURN_ADDRESS,
    EXACT_ADDRESS,
    EITHER_ADDRESS, /* it is taken for a return address if it follows a call */
};

enum placing {
    PLACED,
    NO_KERNEL,
    OTHER_RELEASE,
    NO_SUCH_FUNCTION,
    PAST_THE_END,
    SEVERAL_FUNCTIONS,
    NO_LINE,
    PLACINGS,
};

/* Empty with only the finder set. */
struct kernel_files {
    struct finder *finder;
    struct str release; /* the vmlinux's own, or empty */
    ARRAY(struct kernel_file *) files;
    ARRAY(struct kernel_function) functions;
    MEMO(uint32_t) latest; /* by a name: 1 + the index of the last function that has it */
};

void kernel_files_deinit(struct kernel_files *kernel);

/* Ends the lookup and takes the file that it found, if any. `module` is empty for the vmlinux. */
void kernel_files_add(struct kernel_files *kernel, struct file_lookup *lookup, struct str module);

/* Adds each NAME.ko and NAME.ko.debug under the folder that is for this release. */
void kernel_files_add_modules(struct kernel_files *kernel, const char *folder, struct str release);

/* Replaces `frames`, as debug_info_find() does. */
enum placing kernel_files_find(struct kernel_files *kernel, struct code_offset place,
                               enum address_kind kind, source_frame_list *frames);

/* collapse-kernel's flags. Zeroed, they are the defaults. */
#pragma once

#include "collapse/kernel/classify/rules.h"
#include "common/profile/time_range.h"

enum list_style {
    LIST_NONE,
    LIST_SHORT,
    LIST_LONG,
};

struct boot_choice {
    bool is_given;
    int64_t number; /* 1 is the first, 0 the last, and -1 the one before */
};

struct kernel_settings {
    bool all_calltrace;
    kind_set kinds; /* if not empty, exactly these are kept */
    struct time_range range;
    struct boot_choice boot;
    bool bytes;
    uint64_t page_size; /* in KiB; 0 for the default */
    enum list_style list;
    struct buffer *table;               /* the caller's; with `list`, rows replace samples */
    void (*show_rows)(struct str rows); /* only for kernel_follow_log() */

    bool host;
    bool no_release;
    bool no_page_order;
    bool no_page_type;
    bool no_cpu;
    bool no_process_name;
    bool no_pid;
    bool block_seconds;
    bool no_offset;
    bool module;
    bool owners;
};

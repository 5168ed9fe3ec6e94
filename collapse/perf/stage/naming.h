/*
 * Names tasks and frames as stackcollapse-perf.pl does, whichever source they come from. The symbol
 * "Cart::total(int) const" in "/opt/shop" becomes the frame "Cart::total", or under --module
 * "Cart::total [shop]".
 */
#pragma once

#include "collapse/perf/stage/settings.h"
#include "common/base/memo.h"
#include "common/input/sink.h"
#include "common/profile/symbol.h"

/* As perf script prints them. Any may be empty. */
struct perf_frame {
    struct str address; /* hex */
    struct str symbol;  /* with no offset; or "[unknown]" */
    struct str offset;  /* into the symbol: hex, without "+0x" */
    struct str module;  /* a path, "[kernel.kallsyms]", "[unknown]" or "inlined" */
};

struct perf_task {
    struct str comm;
    struct str pid;
    struct str tid;
};

/* What the stage must know of a frame, besides its names. */
struct frame_traits {
    name_id module; /* only if it lacks a symbol; NO_NAME if the module is not known either */
    bool lacks_symbol;
    bool is_skip_point; /* --skip-after names it */
};

/* Empty with only the settings and the sink set. */
struct naming {
    const struct sample_settings *settings;
    struct sink *sink;

    struct buffer name;
    struct buffer module;
    symbol_list links;
};

void naming_deinit(struct naming *naming);

/* Whether frames of this task are to lose the 'L' of the JVM's class names. */
static inline bool comm_is_java(struct str comm)
{
    return str_starts_with(comm, STR("java"));
}

/* "db_flush-2201/2209". NO_NAME if nothing is known of the task. */
name_id naming_task(struct naming *naming, const struct perf_task *task);

/* Appends the frame's name, or for an inline chain its names, innermost first. */
struct frame_traits naming_frame(struct naming *naming, const struct perf_frame *frame,
                                 bool in_java, name_list *names);

/* "scan" and "scan.c:31" make "scan:scan.c:31". perf's "shop[1084]" counts as "shop". */
name_id naming_with_source(struct naming *naming, name_id function, struct str source);

/* Under --module, "scan" and "/usr/bin/shop" make "scan [shop]". */
name_id naming_with_module(struct naming *naming, name_id name, struct str module);

/* "scan [shop] <0x1134>" */
name_id naming_with_address(struct naming *naming, name_id name, uint64_t address);

/* The file's name or, under --full-paths, the path. */
struct str naming_path(const struct naming *naming, struct str path);

/* Whether the module is a file that could have debug information. */
bool module_is_file(struct str module);

struct unnamed_module {
    name_id name;
    weight_t weight;
};

/* The weight that ends in frames with no symbol, for a note on where it lies. Empty when zeroed. */
struct unnamed {
    weight_t all; /* with a symbol or without */
    weight_t missing;
    MEMO(struct unnamed_module) modules;
};

/* Leaves it empty. */
void unnamed_deinit(struct unnamed *unnamed);

/* Counts any sample, by the traits of its innermost frame. */
void unnamed_count(struct unnamed *unnamed, struct frame_traits leaf, weight_t weight);

/* If over half of the weight has no symbol, says so, and how to get the symbols. */
void unnamed_add_note(struct unnamed *unnamed, struct sink *sink);

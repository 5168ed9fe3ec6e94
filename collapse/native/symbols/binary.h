/*
 * The ELF files of one recorded program or library: the image that was mapped, and the debug file
 * that holds what was stripped from it. The binary owns both.
 */
#pragma once

#include <elfutils/libdw.h>

#include "collapse/native/symbols/lookup.h"

/* Zeroed, it is a binary that was not found. */
struct binary {
    struct finder *finder;
    struct str path; /* as recorded */

    Elf *image; /* what was mapped, or NULL */
    ARRAY(GElf_Phdr) segments;
    bool is_go;
    GElf_Shdr stubs;          /* the PLT; of size 0 if there is none */
    struct buffer image_copy; /* of an image that is in no file */

    Elf *debug; /* its separate debug file, its MiniDebugInfo, or NULL */
    struct buffer debug_path;
    struct buffer debug_copy; /* the MiniDebugInfo, unpacked */
    struct arena sections;    /* the debug sections that zstd had packed */
    bool lacks_shared_debug_file;
    bool lacks_split_unit;
};

/* Finishes the lookup, takes what it found as the image, and looks for its debug file. */
void binary_init(struct binary *binary, struct file_lookup *lookup, struct str path);

/* Takes the cached vDSO, or else ours if its build id matches or, lacking one, the kernel does. */
void binary_open_vdso(struct binary *binary, struct finder *finder, struct str build_id,
                      bool is_same_kernel);

void binary_close(struct binary *binary);

/* The DWARF in one of the binary's files, or NULL. The caller ends it. */
Dwarf *binary_open_dwarf(struct binary *binary, Elf *elf);

/* The file into which dwz has moved shared DWARF, or NULL. The caller ends it. */
Elf *binary_find_dwz_file(const struct binary *binary, const char *link, struct str build_id);

/* The address that the linker gave the byte at this offset in the file. */
bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address);

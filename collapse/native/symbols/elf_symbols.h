/* A binary's symbols: those of .symtab and .dynsym, and one for each entry of its PLT. */
#pragma once

#include "collapse/native/symbols/binary.h"
#include "collapse/native/symbols/table.h"

/* Fills the table, by the linker's addresses. The binary must outlive it. */
void elf_symbols_load(const struct binary *binary, struct symbol_table *table);

/* Also finds a label that the table drops for an alias, as it does the kernel's `_text`. */
bool elf_symbols_find(const struct binary *binary, struct str name, uint64_t *address);

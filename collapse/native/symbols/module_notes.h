/* Tells the user which modules were hit but could not be named, and what to do about it. */
#pragma once

#include "collapse/native/symbols/modules.h"
#include "common/io/notes.h"

void module_notes_add(const struct modules *modules, struct notes *notes);

/* Everything that an embedder needs. docs/embedding.md is the guide. */
#ifndef LULL_LULL_H
#define LULL_LULL_H

#include <lull/access.h>
#include <lull/arrays.h>
#include <lull/handles.h>
#include <lull/heap.h>
#include <lull/hotspot.h>
#include <lull/leaks.h>
#include <lull/loaders.h>
#include <lull/numa.h>
#include <lull/profile.h>
#include <lull/references.h>
#include <lull/roots.h>
#include <lull/telemetry.h>

#endif

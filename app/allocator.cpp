#include "app/allocator.h"

#ifdef SHAPESCOPE_MIMALLOC
#include <mimalloc.h>
#endif

namespace shapescope::app {

void preferLargePages() {
#ifdef SHAPESCOPE_MIMALLOC
    mi_option_enable(mi_option_large_os_pages);
#endif
}

void returnFreeMemory() {
#ifdef SHAPESCOPE_MIMALLOC
    mi_collect(true);
#endif
}

} // namespace shapescope::app

file(GLOB program CONFIGURE_DEPENDS program/*.c)
set_property(SOURCE ${program} PROPERTY COMPILE_DEFINITIONS LULL_EMBEDDER_ONLY)
target_sources(lull_tool PRIVATE ${program})

tensor_lsp_layer(tensor-lsp-rewrites tensor-lsp-analysis)

# Each rule's manual page is compiled in as its `explain` text.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/rules/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(entries "")
foreach(page IN LISTS pages)
  get_filename_component(id "${page}" NAME_WE)
  file(READ "${page}" text)
  string(APPEND entries "{\"${id}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT RulePages.inc CONTENT "@entries@" @ONLY)

# An archive, so that whatever links the loader or the KFD layer gets the tables with it.
# scripts/generate-arrays writes the two files of GPU code, so no compiler for the GPU is needed.
add_library(hsalite-gpu STATIC blit_code.c encodings.c families.c processors.c trap_code.c)
target_include_directories(hsalite-gpu PUBLIC ${PROJECT_SOURCE_DIR})
set_target_properties(hsalite-gpu PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

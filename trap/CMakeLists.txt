# handlers.c is generated from handler.S by scripts/generate-arrays, so no assembler is needed here.
add_library(hsalite-trap OBJECT handlers.c saved_waves.c)
target_include_directories(hsalite-trap PUBLIC ${PROJECT_SOURCE_DIR})

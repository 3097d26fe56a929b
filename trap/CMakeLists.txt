# scripts/generate-arrays assembles handler.S into gpu/trap_code.c.
add_library(hsalite-trap OBJECT saved_waves.c)
target_link_libraries(hsalite-trap PUBLIC hsalite-gpu)

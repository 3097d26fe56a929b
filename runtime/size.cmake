# A release build is made small, because every process that starts maps and relocates it, and nearly
# all of it runs once or never. It keeps frame pointers, for debuggers and profilers.
include(CheckCSourceCompiles)
include(CheckLinkerFlag)

set(release "$<CONFIG:Release>")
foreach(part IN LISTS parts)
  target_compile_options(${part} PRIVATE
    "$<${release}:-Os;-g1;-fno-omit-frame-pointer;-ffunction-sections;-fdata-sections;-fno-plt>")
  # What is installed must not name the folders that it was built in.
  target_compile_options(${part} PRIVATE "$<${release}:-fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.>"
    "$<${release}:-fdebug-prefix-map=${PROJECT_BINARY_DIR}=.>")
endforeach()

# Unwind tables are kept for the standard API, whose callbacks may throw C++ exceptions, and left
# out of the other folders. -g1 gives debuggers their own, in sections that are not loaded.
set(no_unwinding "$<${release}:-fno-asynchronous-unwind-tables>")
foreach(part hsalite-kfd hsalite-loader hsalite-trap)
  target_compile_options(${part} PRIVATE ${no_unwinding})
endforeach()
get_target_property(in_subfolders hsalite-runtime SOURCES)
list(FILTER in_subfolders INCLUDE REGEX /)
set_source_files_properties(${in_subfolders} PROPERTIES COMPILE_OPTIONS ${no_unwinding})

# What a program calls in its inner loops is built for speed.
set_source_files_properties(queue_submit.c registry.c signal.c signal_value.c
  PROPERTIES COMPILE_OPTIONS "$<${release}:-O2>")

target_link_options(hsalite PRIVATE "$<${release}:LINKER:--gc-sections>")

check_linker_flag(C LINKER:--fatal-warnings,-z,pack-relative-relocs HSALITE_LINKER_PACKS_RELOCATIONS)
check_c_source_compiles([[
  #include <features.h>
  int main(void) { _Static_assert(__GLIBC_PREREQ(2, 36), ""); }
  ]] HSALITE_LIBC_READS_PACKED_RELOCATIONS)
if(HSALITE_LINKER_PACKS_RELOCATIONS AND HSALITE_LIBC_READS_PACKED_RELOCATIONS)
  target_link_options(hsalite PRIVATE "$<${release}:LINKER:-z,pack-relative-relocs>")
endif()

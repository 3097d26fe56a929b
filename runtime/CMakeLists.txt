# The layers, from the bottom up. Each may use only those before it, and a test keeps it so.
set(core base agent memory signal queue copy code hostcall system launch)
set(parts sharing inspect observe debug)

set(folders ${core})
set(pieces hsalite-gpu hsalite-kfd hsalite-loader hsalite-runtime)
if(NOT HSALITE_MINIMAL)
  list(APPEND folders ${parts})
  list(APPEND pieces hsalite-trap)
endif()

list(TRANSFORM folders APPEND /*.c OUTPUT_VARIABLE patterns)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
list(REMOVE_ITEM sources copy/kernels.c) # GPU code
add_library(hsalite-runtime OBJECT ${sources})
target_include_directories(hsalite-runtime PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(hsalite-runtime PRIVATE HSALITE_VERSION="${PROJECT_VERSION}"
  $<$<BOOL:${HSALITE_MINIMAL}>:HSALITE_MINIMAL>)
set_target_properties(hsalite-runtime PROPERTIES HSALITE_LAYERS "${core};${parts}")
# For base/cleanup.h.
target_compile_options(hsalite-runtime PRIVATE -fexceptions)

foreach(piece IN LISTS pieces)
  # Nothing may replace one of our functions for our own calls, so the compiler may inline them.
  target_compile_options(${piece} PRIVATE -fno-semantic-interposition)
  list(APPEND objects $<TARGET_OBJECTS:${piece}>)
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/Exports.cmake)
hsalite_make_exports(system/functions.def)
set(made ${CMAKE_CURRENT_BINARY_DIR})

# The driver takes one set of files per process, so the library must outlive any dlclose.
add_library(hsalite SHARED)
add_library(hsalite::hsalite ALIAS hsalite)
target_link_libraries(hsalite PRIVATE ${pieces})
target_include_directories(hsalite INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(hsalite PRIVATE -Wl,-z,nodelete -Wl,-Bsymbolic-functions
  -Wl,--no-undefined-version -Wl,--version-script=${made}/exports.map)
set_target_properties(hsalite PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${made}/exports.map)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# One object with only the API left global, so that our inner names cannot clash with a program's.
set(archive ${PROJECT_BINARY_DIR}/lib/libhsalite.a)
add_custom_command(OUTPUT ${archive} DEPENDS ${pieces} ${objects} ${made}/exports.txt
  COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_LINKER} -r -o hsalite.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbols=exports.txt hsalite.o
  COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
  COMMAND ${CMAKE_AR} rcs ${archive} hsalite.o)
add_custom_target(hsalite-static ALL DEPENDS ${archive})

# AMD's SONAME is an ELF filter: it has the names, and the dynamic linker takes each definition from
# libhsalite.so. A process that reaches the runtime by both names therefore still has only one.
add_library(hsa-runtime64 SHARED ${made}/filter.c)
add_dependencies(hsa-runtime64 hsalite)
target_include_directories(hsa-runtime64 INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_options(hsa-runtime64 PRIVATE -Wl,-F,$<TARGET_SONAME_FILE_NAME:hsalite>
  -Wl,--version-script=${made}/filter.map)
set_target_properties(hsa-runtime64 PROPERTIES SOVERSION 1 EXPORT_COMPILE_COMMANDS OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite LINK_DEPENDS ${made}/filter.map
  INSTALL_RPATH $ORIGIN/.. BUILD_WITH_INSTALL_RPATH ON)

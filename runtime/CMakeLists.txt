add_library(hsalite-runtime OBJECT
  agent.c agent_info.c api.c buffer_cache.c cache.c error.c executable.c fault.c init.c isa.c legacy_code_object.c
  loader_extension.c memory.c name_list.c part_metadata.c pointer_info.c pool.c profiling.c queue.c
  queue_control.c
  queue_error.c queue_submit.c reader.c registry.c scratch.c service.c settings.c signal.c signal_group.c
  signal_value.c status.c symbol.c system.c thread.c trap.c unimplemented.c wait.c worker.c
  blit/async_copy.c blit/blit.c blit/copy.c blit/images.c blit/sdma.c blit/sdma_ring.c
  debug/breakpoints.c debug/control.c debug/displace.c debug/events.c debug/link_map.c
  debug/places.c debug/session.c debug/state.c debug/stops.c debug/uri.c debug/watchpoints.c
  debug/waves.c
  hostcall/atomics.c hostcall/buffered.c hostcall/format.c hostcall/heap.c hostcall/hidden.c
  hostcall/hostcall.c hostcall/printf.c hostcall/records.c hostcall/services.c
  launch/gpu.c launch/kernarg.c launch/launch.c launch/module.c
  observe/log.c observe/packets.c observe/timeline.c
  report/kernels.c report/page.c report/report.c report/wave.c)
target_include_directories(hsalite-runtime PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(hsalite-runtime PRIVATE HSALITE_VERSION="${PROJECT_VERSION}")

set(parts hsalite-kfd hsalite-loader hsalite-trap hsalite-runtime)
foreach(part IN LISTS parts)
  # Nothing may replace one of our functions for our own calls, so the compiler may inline them.
  target_compile_options(${part} PRIVATE -fno-semantic-interposition)
  list(APPEND objects $<TARGET_OBJECTS:${part}>)
endforeach()

# The driver takes one set of files per process, so the library must outlive any dlclose.
add_library(hsalite SHARED)
add_library(hsalite::hsalite ALIAS hsalite)
target_link_libraries(hsalite PRIVATE ${parts})
target_include_directories(hsalite INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(hsalite PRIVATE -Wl,-z,nodelete -Wl,-Bsymbolic-functions
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hsalite PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# One object with only the API left global, so that our inner names cannot clash with a program's.
set(archive ${PROJECT_BINARY_DIR}/lib/libhsalite.a)
add_custom_command(OUTPUT ${archive} DEPENDS ${parts} ${objects} COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_LINKER} -r -o hsalite.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --wildcard -G hsa_* -G hsalite_* -G _amdgpu_r_debug hsalite.o
  COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
  COMMAND ${CMAKE_AR} rcs ${archive} hsalite.o)
add_custom_target(hsalite-static ALL DEPENDS ${archive})

# AMD's SONAME is an ELF filter: it has the names, and the dynamic linker takes each definition from
# libhsalite.so. A process that reaches the runtime by both names therefore still has only one.
add_custom_command(OUTPUT filter.c DEPENDS hsalite filter.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:hsalite> -DOUTPUT=filter.c
    -P ${CMAKE_CURRENT_SOURCE_DIR}/filter.cmake)
add_library(hsa-runtime64 SHARED ${CMAKE_CURRENT_BINARY_DIR}/filter.c)
target_include_directories(hsa-runtime64 INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_options(hsa-runtime64 PRIVATE -Wl,-F,$<TARGET_SONAME_FILE_NAME:hsalite>
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hsa-runtime64 PROPERTIES SOVERSION 1 EXPORT_COMPILE_COMMANDS OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsalite
  INSTALL_RPATH $ORIGIN/.. BUILD_WITH_INSTALL_RPATH ON)

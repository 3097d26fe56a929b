# The shader core. It is linked into the preloaded library, and straight into its own tests.
set(sources
  block.c code_cache.c core.c observer.c pattern.c split_registers.c step.c target.c
  check/report.c check/trace.c check/waitcnt.c
  decode/conversion.c decode/decode.c decode/gfx12_wmma.c decode/memory.c decode/mfma.c
  decode/opcodes.c decode/operands.c decode/vector.c
  execute/control.c execute/cross_lane.c execute/direct.c execute/dot.c execute/floats.c execute/gws.c
  execute/math_exceptions.c execute/results.c execute/scaled_convert.c execute/split_barrier.c
  execute/scalar.c execute/trap.c execute/vector.c execute/vector_convert.c
  execute/vector_divide.c execute/vector_float.c execute/vector_integer.c
  matrix/dot2_sums.c matrix/dots.c matrix/fused_sums.c matrix/gfx12_wmma.c
  matrix/grouped_sums.c matrix/mfma.c matrix/sums.c matrix/tame.c matrix/wmma.c
  memory/access.c memory/addresses.c memory/atomics.c memory/formats.c memory/observed.c
  memory/scalar.c memory/transpose.c memory/vector.c memory/watch.c memory/whole.c
  schedule/claims.c schedule/dispatch.c schedule/group.c schedule/launch.c schedule/record.c
  schedule/residency.c schedule/save.c schedule/stall.c schedule/summary.c schedule/worker.c)

function(add_core target)
  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/sim)
  target_link_libraries(${target} PUBLIC Threads::Threads m)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
  # A fused multiply-add where the source has none would change results. Nobody reads errno or the
  # host's exception flags, and without them the loops over lanes can become SIMD.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
  # Some of those loops call libm and stay scalar, which clang would warn of.
  target_compile_options(${target} PUBLIC $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
endfunction()

add_core(sim-isa)
foreach(level IN LISTS HSALITE_CPU_LEVELS)
  add_core(sim-isa-${level})
  target_compile_options(sim-isa-${level} PUBLIC -march=${level} -mprefer-vector-width=512)
  set_target_properties(sim-isa-${level} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()

# For AVX2, gcc would turn a loop over a row into a copy in pieces of 128 bits, for which the next
# wider load waits, and clear a row with a string instruction, which is slow to start.
if(TARGET sim-isa-x86-64-v3 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_compile_options(sim-isa-x86-64-v3 PRIVATE
    -fno-tree-loop-distribute-patterns -mstringop-strategy=libcall)
endif()

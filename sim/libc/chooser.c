/* libhsalite-sim-chooser.so has no code. sim/CMakeLists.txt says what it is for. */

; What OpenCL C makes of a printf with a string of 80 KiB, but with only a short text stored in it.
; The compiler would take half a minute over the real one.
target triple = "amdgcn-amd-amdhsa"

declare ptr addrspace(1) @__printf_alloc(i32)

define protected amdgpu_kernel void @long_record() {
  %record = call ptr addrspace(1) @__printf_alloc(i32 81924)
  %is_dropped = icmp eq ptr addrspace(1) %record, null
  br i1 %is_dropped, label %done, label %fill

fill:
  store [8 x i8] c"\01\00\00\00end\00", ptr addrspace(1) %record, align 4
  br label %done

done:
  ret void
}

!llvm.printf.fmts = !{!0}
!0 = !{!"1:1:81920:%s\\n"}

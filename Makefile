# A front to CMake for those who know netlib HPL's `make arch=NAME`. It only translates the names in
# Make.NAME; docs/building.md lists them.

templates := $(patsubst Make.templates/Make.%,%,$(wildcard Make.templates/Make.*))
settings := $(firstword $(wildcard Make.$(arch) Make.templates/Make.$(arch)))
ifeq ($(and $(arch),$(settings)),)
  $(error Run `make arch=NAME`, with a Make.NAME of your own in this folder or one of: $(templates))
endif

# Make's own defaults must not pass for the user's choice.
ifeq ($(origin CC),default)
  CC :=
endif
ifeq ($(origin CXX),default)
  CXX :=
endif
include $(settings)

$(foreach name,MPinc MPlib LAinc LAlib,$(if $($(name)),\
  $(warning $(name) is ignored: MPdir and LAdir alone say where MPI and OpenBLAS are)))

# HPL's files name a C compiler. This is its C++ sibling: g++-16 for gcc-16, mpicxx for mpicc.
sibling = $(patsubst cc,c++,$(subst mpicc,mpicxx,$(subst clang,clang++,$(subst gcc,g++,$(1)))))
c_compiler := $(firstword $(CC))
sibling_folder := $(if $(findstring /,$(c_compiler)),$(dir $(c_compiler)))
compiler_name := $(if $(and $(CC),$(or $(if $(CXX),,unset),$(filter environment,$(origin CXX)))),CC,CXX)
ifeq ($(origin CC) $(origin CXX),environment environment)
  compiler_name := CXX
endif
ifeq ($(compiler_name),CC)
  compiler := $(sibling_folder)$(call sibling,$(notdir $(c_compiler)))
else
  compiler := $(strip $(CXX))
endif
ifneq ($(compiler),)
  ifeq ($(shell command -v $(firstword $(compiler))),)
    $(error $(compiler_name) asks for the C++ compiler $(compiler), which is not there)
  endif
endif

empty :=
option = $(if $(strip $(2)),'-D$(1)=$(strip $(2))')
folder_option = $(call option,$(1),$(abspath $(2)))
options := $(strip \
  $(call folder_option,MPI_HOME,$(MPdir)) \
  $(call folder_option,OpenBLAS_ROOT,$(LAdir)) \
  $(call folder_option,hwloc_ROOT,$(HWLOCdir)) \
  $(call folder_option,CUDAToolkit_ROOT,$(CUDAdir)) \
  $(call folder_option,CMAKE_SYSROOT,$(SYSROOTdir)) \
  $(call option,TANDEM_CUDA,$(USE_CUDA)) \
  $(call option,CMAKE_CUDA_ARCHITECTURES,$(subst $(empty) ,;,$(strip $(CUDAarch)))) \
  $(call option,CMAKE_CUDA_HOST_COMPILER,$(CUDAhostCXX)) \
  $(call option,CMAKE_CXX_FLAGS,$(CCFLAGS)) \
  $(CMAKEFLAGS))
environment := $(if $(compiler),CXX='$(compiler)') $(if $(LINKFLAGS),LDFLAGS='$(strip $(LINKFLAGS))')

build := build/arch/$(arch)
bin := bin/$(arch)
PREFIX ?= /usr/local

.DEFAULT_GOAL := all
.PHONY: all configure install clean
.NOTPARALLEL:
# Variables from the command line are meant for this file, not for those that CMake writes.
MAKEOVERRIDES :=

all: configure
	+cmake --build $(build) --target xhpl -- --no-print-directory
	install -D $(build)/xhpl $(bin)/xhpl
	test -e $(bin)/HPL.dat || cp hpl_dat/smoke.dat $(bin)/HPL.dat

# CMake remembers what it found, so new settings need a new folder.
configure: export choices := $(environment) $(options)
configure:
	@test "$$choices" = "$$(cat $(build)/choices 2>/dev/null)" || rm -rf $(build)
	$(environment) cmake -S . -B $(build) -G 'Unix Makefiles' $(options)
	@printf '%s\n' "$$choices" >$(build)/choices

install: all
	cmake --install $(build) --prefix $(PREFIX)

# HPL.dat and the results beside it stay.
clean:
	rm -rf $(build) $(bin)/xhpl

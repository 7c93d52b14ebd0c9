# Builds from the tarball that `meson dist` makes. The names of packages are Fedora's.

# The custom labels ABI exists for two processors.
%ifarch x86_64 aarch64
%bcond_without customlabels
%else
%bcond_with customlabels
%endif

Name:           dwarf2ctf
Version:        0.1.0
Release:        1%{?dist}
Summary:        Fast converter from DWARF to CTF and BTF
License:        MIT
Source0:        %{name}-%{version}.tar.xz

BuildRequires:  gcc
BuildRequires:  meson >= 1.0
BuildRequires:  pkgconfig(libbpf)
BuildRequires:  pkgconfig(libdeflate)
BuildRequires:  pkgconfig(libdwarf)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(liblz4)
BuildRequires:  pkgconfig(liblzma)
BuildRequires:  pkgconfig(libmd)
BuildRequires:  pkgconfig(libxxhash)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(zlib)
%ifarch x86_64 aarch64 ppc64le
BuildRequires:  pkgconfig(libisal)
%endif
Requires:       binutils

%description
dwarf2ctf reads the DWARF of programs, libraries, kernels and modules, and
writes their types back as compact CTF and BTF sections. It includes tools that
inspect both formats, front ends that stand in for pahole and ctfconvert, and
a hook for RPM.

%package libs
Summary:        Library that converts DWARF to CTF and BTF

%description libs
libdwarf2ctf converts the DWARF of ELF files to CTF and BTF, and reads the
types of all three formats.

%package devel
Summary:        Development files of libdwarf2ctf
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description devel
The headers and the manual of libdwarf2ctf, and an example.

%if %{with customlabels}
%package -n libcustomlabels
Summary:        Labels on threads, for profilers

%description -n libcustomlabels
libcustomlabels attaches keys and values to threads, where a profiler can read
them. It implements version 0 of the custom labels ABI.

%package -n libcustomlabels-devel
Summary:        Development files of libcustomlabels
Requires:       libcustomlabels%{?_isa} = %{version}-%{release}

%description -n libcustomlabels-devel
The header of libcustomlabels, and the static library.
%endif

%prep
%setup -q

# Not every system that has rpmbuild has meson's macros.
%build
%set_build_flags
meson setup _build --buildtype=plain --prefix=%{_prefix} --libdir=%{_libdir} -Dtests=disabled \
    -Dinstall_customlabels=%{?with_customlabels:true}%{!?with_customlabels:false}
ninja -C _build %{?_smp_mflags}

%install
meson install -C _build --no-rebuild --destdir %{buildroot}
# The add-on for debhelper, and the static library
rm -rf %{buildroot}%{_bindir}/dh_* %{buildroot}%{_mandir}/man1/dh_* %{buildroot}%{_datadir}/perl5
rm %{buildroot}%{_libdir}/libdwarf2ctf.a

%files
%license LICENSE
%doc README.md docs/*.md docs/*.svg
%{_bindir}/dwarf2ctf*
%{_prefix}/lib/rpm/brp-dwarf2ctf
%{_prefix}/lib/rpm/macros.d/macros.dwarf2ctf
%{_datadir}/bash-completion/
%{_mandir}/man1/dwarf2ctf*

%files libs
%license LICENSE
%{_libdir}/libdwarf2ctf.so.0*

%files devel
%doc docs/examples
%{_includedir}/dwarf2ctf/
%{_libdir}/libdwarf2ctf.so
%{_libdir}/pkgconfig/libdwarf2ctf.pc
%{_mandir}/man3/libdwarf2ctf.3*

%if %{with customlabels}
%files -n libcustomlabels
%license LICENSE
%{_libdir}/libcustomlabels.so

%files -n libcustomlabels-devel
%{_includedir}/customlabels.h
%{_libdir}/libcustomlabels.a
%{_libdir}/pkgconfig/customlabels.pc
%endif

Name: greet
Version: 1
Release: 1
Summary: A package for the hooks to work on
License: MIT

%dwarf2ctf_enable

%description
%{summary}.

%{?with_debug_package:%debug_package}

%prep
%setup -c -T
cp %{_sourcedir}/*.[ch] %{_sourcedir}/Makefile .

%build
make CFLAGS=-fdebug-prefix-map=$PWD=.

%install
make install DESTDIR=%{buildroot}

%files
/usr/bin/hello
/usr/lib/greet

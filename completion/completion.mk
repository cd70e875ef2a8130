# Bash loads a command's completion from a file of that name.
completiondir = $(datadir)/bash-completion/completions
completed = sw-cluster sw-inspect sw-mkdb sw-search
EXTRA_DIST += completion/sw-search.bash

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	for name in $(completed); do \
		$(INSTALL_DATA) $(srcdir)/completion/sw-search.bash '$(DESTDIR)$(completiondir)'/$$name || exit; \
	done

uninstall-local:
	for name in $(completed); do rm -f '$(DESTDIR)$(completiondir)'/$$name; done

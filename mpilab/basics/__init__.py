"""What every layer needs: errors, files, processes, TOML and the labs' folders."""

module git.example/libsampling.git

go 1.24

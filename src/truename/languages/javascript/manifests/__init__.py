"""What the manifests and configs of a repository say about its packages."""

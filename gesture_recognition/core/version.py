"""The release, which package.xml also states."""

VERSION = "0.2.0"

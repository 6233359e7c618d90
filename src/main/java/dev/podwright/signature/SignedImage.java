package dev.podwright.signature;

/**
 * The manifest or index that a signature must name.
 *
 * @param mediaType empty when the manifest does not state one
 * @param size of the manifest itself, in bytes
 */
public record SignedImage(String digest, String mediaType, long size) {}

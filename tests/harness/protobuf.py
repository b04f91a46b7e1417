"""Just enough of the wire format to play the kubelet's side of podresources."""


def varint(value):
    value &= 2**64 - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    """A zero is not sent, as in proto3."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value) if value else b""
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def topology(number, zones):
    return field(number, b"".join(field(1, field(1, zone)) for zone in zones)) if zones else b""


def allocation(first_field, cpus=(), memory=(), devices=()):
    """`memory` holds (type, bytes, zones), and `devices` (resource, id, zones)."""
    message = b"".join(field(first_field, field(1, name) + field(2, id) + topology(3, zones)) for name, id, zones in devices)
    message += field(first_field + 1, b"".join(map(varint, cpus))) if cpus else b""
    blocks = (field(1, kind) + field(2, size) + topology(3, zones) for kind, size, zones in memory)
    return message + b"".join(field(first_field + 2, block) for block in blocks)


def list_response(pods):
    """`pods` maps (namespace, name) to allocations by container."""

    def containers(allocations):
        return b"".join(field(3, field(1, name) + allocation(2, **held)) for name, held in allocations.items())

    return b"".join(field(1, field(1, name) + field(2, namespace) + containers(held)) for (namespace, name), held in pods.items())

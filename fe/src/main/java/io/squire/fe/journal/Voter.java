package io.squire.fe.journal;

import org.apache.ratis.protocol.RaftPeer;

/** A frontend that votes on the journal. Its address is its host and edit_log_port. */
public record Voter(String id, String address) {
    static Voter of(RaftPeer peer) {
        return new Voter(peer.getId().toString(), peer.getAddress());
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder().setId(id).setAddress(address).build();
    }
}

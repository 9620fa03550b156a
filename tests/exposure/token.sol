// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// As much of an EIP-3009 token as tx402 uses, with USDC's order of events.
contract Token {
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(bytes32 => bool)) public authorizationState;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event AuthorizationUsed(address indexed authorizer, bytes32 indexed nonce);
    event AuthorizationCanceled(address indexed authorizer, bytes32 indexed nonce);

    function mint(address to, uint256 value) external {
        balanceOf[to] += value;
        emit Transfer(address(0), to, value);
    }

    function transfer(address to, uint256 value) external {
        move(msg.sender, to, value);
    }

    function cancel(bytes32 nonce) external {
        require(!authorizationState[msg.sender][nonce], "used");
        authorizationState[msg.sender][nonce] = true;
        emit AuthorizationCanceled(msg.sender, nonce);
    }

    /// Settles the caller's own payments, where signing thousands would only cost time.
    function settleOwn(address to, uint256 value, bytes32[] calldata nonces) external {
        for (uint256 i = 0; i < nonces.length; i++) settle(msg.sender, to, value, nonces[i]);
    }

    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore,
        bytes32 nonce, uint8 v, bytes32 r, bytes32 s
    ) external {
        require(validAfter < block.timestamp && block.timestamp < validBefore, "not valid now");
        bytes32 message = keccak256(abi.encode(
            keccak256(
                "TransferWithAuthorization(address from,address to,uint256 value,"
                "uint256 validAfter,uint256 validBefore,bytes32 nonce)"
            ),
            from, to, value, validAfter, validBefore, nonce
        ));
        require(ecrecover(digest(message), v, r, s) == from, "bad signature");
        settle(from, to, value, nonce);
    }

    function digest(bytes32 message) private view returns (bytes32) {
        bytes32 domain = keccak256(abi.encode(
            keccak256(
                "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
            ),
            keccak256("USDC"), keccak256("2"), block.chainid, address(this)
        ));
        return keccak256(abi.encodePacked("\x19\x01", domain, message));
    }

    function settle(address from, address to, uint256 value, bytes32 nonce) private {
        require(!authorizationState[from][nonce], "used");
        authorizationState[from][nonce] = true;
        emit AuthorizationUsed(from, nonce);
        move(from, to, value);
    }

    function move(address from, address to, uint256 value) private {
        balanceOf[from] -= value;
        balanceOf[to] += value;
        emit Transfer(from, to, value);
    }
}

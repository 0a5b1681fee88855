# `npm run package` builds these for the system that it runs on. Only Linux has been tested.
appId: org.kith.Kith
productName: Kith
artifactName: kith-${version}-${os}-${arch}.${ext}
directories:
  output: release
  buildResources: app/package
publish: null
extraMetadata:
  desktopName: kith.desktop

# The native modules come built, for an interface that Node and Electron share.
npmRebuild: false
files:
  # dist/native has the native engine, with the licences of blst and the other libraries in it.
  - dist/**
  - '!dist/{types/**,library.js}'
  - '!**/.built'
  # Most packages are already in the bundle, and leave only their licences. These are the ones that it cannot hold.
  - '!node_modules/**'
  - node_modules/**/{LICEN[CS]E,licen[cs]e,NOTICE,THIRD-PARTY}*
  - node_modules/{@napi-rs/*,@node-datachannel/*,detect-libc,mcl-wasm,node-datachannel,wasm-vips}/**
  - node_modules/better-sqlite3-multiple-ciphers/{package.json,lib/**,prebuilds/${platform}-${arch}.node}
  - node_modules/libheif-js/{package.json,wasm-bundle.js,libheif-wasm/libheif-bundle.js}
# The LGPL asks that people can replace libheif and libvips.
asarUnpack: ['**/*.node', 'node_modules/{libheif-js,wasm-vips}/**']
extraResources: [THIRD-PARTY.md]
asar:
  smartUnpack: false

protocols:
  name: Kith invite
  schemes: [kith]

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # Kith keeps no cookies, and this would only ask to open the keychain.
  enableCookieEncryption: false
  # Changing a fuse breaks the signature that Apple's processors require.
  resetAdHocDarwinSignature: true

# app/package/deb.js makes the deb from the unpacked folder.
linux:
  target: tar.gz
  executableName: kith-desktop
  icon: app/ui/public/icon.png
  category: Network
  extraFiles:
    - { from: app/package/kith.sh, to: kith }
  extraResources:
    - { from: .cache/package/sgx-helper, to: sgx-helper }

mac:
  target: [dmg, zip]
  icon: app/ui/public/icon.png
  category: public.app-category.social-networking
  # The oldest that Electron 45 runs on. sgx-helper and wasm/blst are built for it too.
  minimumSystemVersion: '13.0'
  hardenedRuntime: true
  extendInfo:
    NSMicrophoneUsageDescription: Kith records a voice message when you ask it to.
    NSLocalNetworkUsageDescription: Kith finds your friends' computers on this network.
  binaries: [Contents/Resources/sgx-helper]
  extraResources:
    - { from: app/package/kith.sh, to: kith }
    - { from: .cache/package/sgx-helper, to: sgx-helper }

# sgx-helper does not build for Windows, so this package can join groups but not administer them.
win:
  target: nsis
  icon: app/ui/public/icon.png
  extraResources:
    - { from: app/package/kith.cmd, to: bin/kith.cmd }
nsis:
  # app/package/installer.nsh adds a firewall rule, which takes an administrator.
  perMachine: true
